# Verifies each pull request's Assay receipt. Copy this file to .github/workflows/.
#
# It runs as the default branch has it, so a pull request cannot change its own check.
# The pull request's commits are only read. Never add a step that checks them out or runs them.
name: Assay

on:
  pull_request_target:

permissions:
  contents: read

env:
  # report: the verdict goes in the job's summary, and the job passes.
  # block: the job fails without a valid receipt. Make "receipt" a required check too.
  MODE: report

jobs:
  receipt:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0

      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false

      - name: Install Assay
        run: npm install --global --ignore-scripts assay-kernel@0.1.0

      - name: Fetch the pull request and its receipts
        env:
          NUMBER: ${{ github.event.pull_request.number }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.clone_url }}
        run: |
          git fetch --quiet --no-tags origin "refs/pull/$NUMBER/head"
          # Receipts are signed, so they may come from a fork. If there are none, the next step says so.
          git fetch --quiet --no-tags -- "$HEAD_REPOSITORY" +refs/notes/assay:refs/notes/assay || true

      - name: Verify the receipt
        env:
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
          BASE_REF: ${{ github.event.pull_request.base.ref }}
        run: |
          verify() { assay receipt verify "$HEAD_SHA" --base "refs/remotes/origin/$BASE_REF" "$@" || true; }
          # Indented, what the receipt says stays plain text.
          verify 2>&1 | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
          verdict=$(verify --json 2>/dev/null | node -p 'JSON.parse(fs.readFileSync(0)).predicate?.verdict' || true)
          case "$verdict:$MODE" in
            admitted:*) echo "The receipt is valid." ;;
            needs-approval:*) echo "::warning::The receipt is valid, and leaves points to the reviewer. See the summary." ;;
            *:report) echo "::warning::There is no valid receipt. See the summary." ;;
            *) echo "::error::There is no valid receipt. See the summary."; exit 1 ;;
          esac
