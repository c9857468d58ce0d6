# On a tag: verify, attach the report to the release, and publish a site of every release's report.
# To use it in your project, replace "uses: ./" with "uses: fleetproof/fleetproof@VERSION", name your subject, and drop make dist.
name: release
on:
  push: {tags: ["v*"]}
permissions: {contents: read}
concurrency: pages
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions: {contents: write, pages: write, id-token: write}
    environment: github-pages
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version: stable}
      - uses: ./
        with:
          subject: hardened
          arguments: |
            --thorough
            --slow
      - name: Attach the report
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload --clobber "$GITHUB_REF_NAME" fleetproof-report/report.{json,html}
      - name: Attach the archives
        run: |
          make dist
          gh release upload --clobber "$GITHUB_REF_NAME" dist/*
      - name: Build the site
        run: |
          gh api --paginate "repos/$GITHUB_REPOSITORY/releases" --jq '.[] | select(any(.assets[]; .name == "report.json")) | .tag_name' >tags
          while IFS= read -r tag; do gh release download "$tag" --pattern report.json --dir "published/$tag"; done <tags
          fleetproof report site published --out site
      - uses: actions/upload-pages-artifact@v4
        with: {path: site}
      - uses: actions/deploy-pages@v4
