name: gate

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  speed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          path: old
          ref: ${{ github.event.pull_request.base.sha }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Time both sides on this runner
        run: |
          make -C old report
          make -C new report
      - name: Fail on a regression
        run: |
          new/.venv/bin/twinbench report new/twinbench-results --format markdown
          cat twinbench-report/report.md >> "$GITHUB_STEP_SUMMARY"
          new/.venv/bin/twinbench compare old/twinbench-results new/twinbench-results
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: new/twinbench-results
