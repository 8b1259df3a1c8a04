# The site of the manual. `make docs` builds it into site/ with Zensical, which reads the format of MkDocs.
site_name: tabsift
site_description: Find wrong labels, keep the rows and columns that matter, and explain tables with rules.
# Pages are plain files, so that the site opens from a disk.
use_directory_urls: false

theme:
  font: false  # Web fonts would be fetched from another site.
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/api/shared_parameters.py]
            docstring_style: numpy
            # Types come from the signatures, and some parameters are passed on as keywords.
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            docstring_section_style: list
            filters: ["!^_"]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - From a spreadsheet to predictions: walkthrough.md
  - How to:
      - Shrink a table: sift.md
      - Choose columns: columns.md
      - Find wrong labels: audit.md
      - Review labels: review.md
      - Check a table and a split: check.md
      - Explain a target: rules.md
      - Save a model and predict: models.md
      - Share a report: reports.md
  - Your data:
      - Your model, metric and split: verdict.md
      - Numeric targets: numbers.md
      - Text columns: text.md
      - Tables larger than memory: large.md
      - Dask clusters: dask.md
  - Reference:
      - Files: files.md
      - Selectors and pipelines: selectors.md
      - Prototypes for 1-NN: prototypes.md
      - Python API:
          - Tables and checks: api/tables.md
          - Selecting: api/selecting.md
          - Auditing: api/auditing.md
          - Rules and models: api/rules.md
          - The papers' methods: api/papers.md
      - Architecture: architecture.md
  - The papers' methods:
      - ROFS and typical testors: rofs.md
      - Reducts and similarity rules: reducts.md
      - Classic rule learners: rule-learners.md
      - Compare methods in a study: studies.md
  - Benchmarks:
      - Overview: benchmarks.md
      - Where tabsift falls short: benchmarks/shortfalls.md
      - Results:
          - Shrinking and choosing columns: benchmarks/sift.md
          - Wrong labels: benchmarks/audit.md
          - Wrong numbers: benchmarks/numbers.md
          - Text: benchmarks/text.md
          - Checking a table: benchmarks/check.md
          - Rules: benchmarks/rules.md
          - The verdict: benchmarks/verdict.md
          - Prototypes for 1-NN: benchmarks/prototypes.md
          - The papers' studies: benchmarks/papers.md
          - Speed: benchmarks/speed.md
          - Tables larger than memory: benchmarks/large.md
          - Reading files: benchmarks/reading.md
          - Neighbour search: benchmarks/neighbors.md
