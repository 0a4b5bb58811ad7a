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
          git worktree add .asv/results asv-results || git worktree add --orphan -b asv-results .asv/results
      - name: Time this commit, under the name of the runner's processor
        run: |
          machine=$(lscpu | sed -n 's/^Model name: *//p' | tr -cs '[:alnum:]' '-')
          .venv/bin/asv machine --yes --machine "$machine"
          .venv/bin/asv run --machine "$machine" 'HEAD^!'
      - name: Keep the results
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
