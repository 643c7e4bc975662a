name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The older Ubuntu's C library lets the command and the wheel run on more systems.
        os: [ubuntu-22.04, macos-15]
        part: [command, wheel]
        include:
          - { os: ubuntu-24.04, part: android }
          - { os: macos-15, part: apple }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - if: matrix.part == 'android'
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - if: matrix.part == 'android'
        uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: 9.3.1
      - run: rustup update stable
      - run: scripts/mobile/release.sh ${{ matrix.part }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.part }}-${{ matrix.os }}
          path: target/dist

  attach:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      # A draft, so that a person publishes it.
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "$NOTES"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NOTES: The embedded model was fitted partly on NonCommercial recordings. See docs/model-card.md.
