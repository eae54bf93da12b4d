# Verifies each pull request's Assay receipt. Copy this file to .github/workflows/, and fill in ASSAY_REPOSITORY.
#
# The pull request's commits are only read: the keys and the policy come from its base branch.
# GitHub runs this file as the pull request has it, so require a code owner's review for .github/.
name: Assay

on:
  pull_request:
  merge_group:
    types: [checks_requested]

permissions:
  contents: read
  pull-requests: read

env:
  # The address that you cloned Assay from, and the full hash of the commit that you use.
  ASSAY_REPOSITORY: ""
  ASSAY_COMMIT: "2246476049085c46b19384a2a1910431febabe5d"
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
          ref: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
          fetch-depth: 0

      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false

      - name: Install Assay
        working-directory: ${{ runner.temp }}
        run: |
          if [ -z "$ASSAY_REPOSITORY" ] || ! echo "$ASSAY_COMMIT" | grep -Eqx '[0-9a-f]{40}'; then
            echo "::error::Set ASSAY_REPOSITORY in this workflow, and ASSAY_COMMIT to a full hash."
            exit 1
          fi
          npm install --global "git+$ASSAY_REPOSITORY#$ASSAY_COMMIT"

      - name: Fetch the pull request and its receipts
        env:
          NUMBER: ${{ github.event.pull_request.number }}
          HEAD_SHA: ${{ github.event.pull_request.head.sha }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.clone_url }}
          QUEUE_REF: ${{ github.event.merge_group.head_ref }}
          GH_TOKEN: ${{ github.token }}
        run: |
          # A merge queue's own commit has no receipt. Its branch ends in pr-NUMBER-HASH, for the pull request that it adds.
          if [ -n "$QUEUE_REF" ]; then
            NUMBER=$(echo "${QUEUE_REF##*/}" | cut -d- -f2)
            head=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER" --jq '.head.sha + " " + .head.repo.clone_url')
            HEAD_SHA=${head%% *}
            HEAD_REPOSITORY=${head#* }
          fi
          git fetch --quiet --no-tags origin "refs/pull/$NUMBER/head"
          git update-ref refs/proposed "$HEAD_SHA"
          # Receipts are signed, so they may come from a fork. If there are none, the next step says so.
          git fetch --quiet --no-tags -- "$HEAD_REPOSITORY" +refs/notes/assay:refs/notes/assay || true

      - name: Verify the receipt
        env:
          BASE_REF: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        run: |
          verify() { assay receipt verify refs/proposed --base "refs/remotes/origin/${BASE_REF#refs/heads/}" "$@" || true; }
          # Indented, what the receipt says stays plain text.
          verify 2>&1 | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
          verdict=$(verify --json 2>/dev/null | node -p '
            const { verdict, approvals = [] } = JSON.parse(fs.readFileSync(0)).predicate ?? {};
            approvals.some(({ code, by }) => code === "secret" && !by) ? "secret" : verdict' || true)
          case "$verdict:$MODE" in
            admitted:*) echo "The receipt is valid." ;;
            needs-approval:*) echo "::warning::The receipt is valid, and leaves points to the reviewer. See the summary." ;;
            secret:report) echo "::warning::The change seems to hold a secret. See the summary." ;;
            secret:*) echo "::error::The change seems to hold a secret. See the summary."; exit 1 ;;
            *:report) echo "::warning::There is no valid receipt. See the summary." ;;
            *) echo "::error::There is no valid receipt. See the summary."; exit 1 ;;
          esac
