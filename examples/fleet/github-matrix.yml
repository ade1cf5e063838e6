# Checks the servers of .mcp.json in four parts, and joins the reports.
# mcp-witness is a development dependency of the repository, from a git URL or a tarball.
name: MCP servers
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # The merge gives the verdict, so only wrong usage (2) fails a shard.
      - env:
          SHARD: ${{ matrix.shard }}
          TEAM_TOKEN: ${{ secrets.TEAM_TOKEN }}
        run: |
          node_modules/.bin/mcp-witness check --config .mcp.json --shard "$SHARD/4" \
            --output "shards/$SHARD.json" || test $? -ne 2
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards/

  merge:
    needs: check
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: |
          node_modules/.bin/mcp-witness merge shards --output fleet.html \
            --output "markdown=$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: fleet-report
          path: fleet.html
