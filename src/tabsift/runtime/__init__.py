"""What every layer needs: errors, compilation, threads, clusters and progress."""
