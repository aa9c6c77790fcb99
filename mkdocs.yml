site_name: opselect
site_description: Adaptive operator selection for evolutionary algorithms and local search

theme:
  name: readthedocs
  highlightjs: false

extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

exclude_docs: "*.py"

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            allow_inspection: false
            extensions: [docs/plain_defaults.py]
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Getting started: index.md
  - Using it:
      - Running a whole search: search.md
      - Your own loop: loop.md
      - Parameters: parameters.md
      - Context and earlier runs: context.md
      - Fitting a plan: fit.md
      - Compiled loops: compiled.md
  - Frameworks:
      - alns: frameworks/alns.md
      - pymoo: frameworks/pymoo.md
      - DEAP: frameworks/deap.md
      - Optuna: frameworks/optuna.md
  - The lab:
      - Comparing: compare.md
      - Long studies: studies.md
      - The command line: cli.md
  - Understanding it:
      - When not to use it: limits.md
      - Results: results.md
      - How the default works: default.md
      - Published methods: methods.md
      - Writing a policy: writing-a-policy.md
  - Reference:
      - API: api.md
      - Glossary: glossary.md
