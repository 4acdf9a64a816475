name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  RETHINKING_REQUIRE_DATA: "1"

jobs:
  data:
    uses: ./.github/workflows/data.yml

  newest-libraries:
    needs: data
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: ./.github/actions/tables
      - name: Lift every cap but those on Python and Jupyter Book
        run: sed -i -E '/requires-python|jupyter-book/! s/,<[0-9.]+"/"/' pyproject.toml
      - run: make upgrade && git diff requirements.lock
      - run: bash .ci/run

  fresh-seeds:
    needs: data
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: ./.github/actions/tables
      # Shifts 0 and 1 made the key. These two are new each week.
      - run: make verify SHIFTS="$((2 * GITHUB_RUN_NUMBER + 2)) $((2 * GITHUB_RUN_NUMBER + 3))"
