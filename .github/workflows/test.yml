name: Test

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  RETHINKING_REQUIRE_DATA: "1"

jobs:
  data:
    uses: ./.github/workflows/data.yml

  package:
    needs: data
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: ./.github/actions/tables
      - run: python -m pip install -r requirements.lock --editable .
      - run: python -m pytest -n auto --dist loadfile

  book:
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
      - run: bash .ci/run
