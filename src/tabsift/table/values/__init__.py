"""What text means as numbers, dates, times and categories, whether it comes from a file or from a frame."""
