name: history

on:
  push:
    branches: [main]

permissions:
  contents: write

concurrency: history

jobs:
  asv:
    # Times from different processors do not compare. A self-hosted runner gives the cleanest history.
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make .venv/ready
      - name: Fetch the results so far, which live on the branch asv-results
        run: |
          if ! git worktree add .asv/results asv-results; then
            git worktree add --detach .asv/results
            git -C .asv/results switch --orphan asv-results
          fi
      - name: Describe the runner, under the name of its processor
        run: |
          machine=$(lscpu | sed -n 's/^Model name: *//p' | tr -cs '[:alnum:]' '-')
          .venv/bin/asv machine --yes  # Given a name at once, asv would record nothing else.
          .venv/bin/asv machine --yes --machine "$machine"
          echo "MACHINE=$machine" >> "$GITHUB_ENV"
      - name: Time this commit on the routine benchmarks
        run: |
          routine=$(.venv/bin/python -m twinbench.benchmarks.history.routine)
          .venv/bin/asv run --machine "$MACHINE" --bench "$routine" 'HEAD^!'
      - name: Keep the results, also of a commit that failed a benchmark
        if: ${{ !cancelled() }}
        working-directory: .asv/results
        run: |
          git add --all
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message "Time $GITHUB_SHA"
          git push origin asv-results
      - run: .venv/bin/asv publish
      - uses: actions/upload-artifact@v4
        with:
          name: history
          path: .asv/html
