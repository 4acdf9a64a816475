title: Rethinking Solutions
author: The Rethinking Solutions contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.*, _build, CHANGELOG.md, README.md, benchmarks, data, docs, my-notebooks, src, tests, venv]
bibtex_bibfiles: [chapters/references.bib]

execute:
  # The extension runs the code, side by side, and hands myst-nb the outputs.
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  extra_footer: Prose under CC BY 4.0, code under the MIT licence. Written by language models.

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, rethinking_solutions.book]
  config:
    autodoc_typehints: none
    default_role: code
    html_context: {default_mode: auto}
    html_use_index: false
    html_theme_options: {navbar_persistent: [], use_download_button: false, use_fullscreen_button: false, home_page_in_toc: true}
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    bibtex_reference_style: author_year
    # Pages whose code takes longest start first, so that no core is left idle at the end.
    rethinking_slowest_first: [13, 12, 14, models-14, models-12, course-9, course-8, course-7, 16, 15, 7, 11, 9, 8, 4, 5, 6]
