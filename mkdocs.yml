site_name: opselect
site_description: Adaptive operator selection for evolutionary algorithms and local search

theme:
  name: readthedocs
  highlightjs: false

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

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
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Getting started: index.md
  - Using it:
      - Running a whole search: search.md
      - Reporting outcomes: reporting.md
      - Parameters: parameters.md
      - Context and earlier runs: context.md
      - Batches, costs and saving: selector.md
      - Compiled loops: compiled.md
      - The default policy: auto.md
      - Which policy?: league.md
      - Choosing a reward: rewards.md
  - Frameworks:
      - alns: frameworks/alns.md
      - pymoo: frameworks/pymoo.md
      - DEAP: frameworks/deap.md
      - Optuna: frameworks/optuna.md
  - Methods:
      - Rules: methods.md
      - Credit: credit.md
      - How the default works: auto-model.md
      - Writing a policy: writing-a-policy.md
  - The lab:
      - Compare and tune: lab.md
      - Fitting a plan: fit.md
      - Long studies: studies.md
      - Scenarios: scenarios.md
      - The built-in searches: run.md
      - More problems: problems.md
      - Reproductions: reproductions.md
  - API reference: api.md
