name: Tables
description: Restore the upstream tables that the Data workflow cached, and point rs.load at them

runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v5
      with:
        path: .tables
        key: tables-${{ hashFiles('data/checksums.json') }}
        enableCrossOsArchive: true
    - shell: bash
      run: echo "RETHINKING_DATA=$GITHUB_WORKSPACE/.tables" >> "$GITHUB_ENV"
