# The other workflows start with this one, so that jobs side by side do not each download the tables.
name: Data

on:
  workflow_call:

permissions:
  contents: read

jobs:
  fetch:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: cache
        uses: actions/cache@v5
        with:
          path: .tables
          key: tables-${{ hashFiles('data/checksums.json') }}
          enableCrossOsArchive: true
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - if: steps.cache.outputs.cache-hit != 'true'
        run: make data FOLDER=.tables
