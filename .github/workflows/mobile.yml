name: Mobile

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: mobile-${{ github.ref }}
  cancel-in-progress: true

jobs:
  android:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: gradle/actions/setup-gradle@v5
        with:
          gradle-version: 9.3.1
      - run: rustup update stable
      - name: Build and lint the AAR and the app
        run: >-
          gradle -Pheedful.features=embedded-model,oboe -PreleasesUrl="file://$PWD/target/maven"
          publish lintRelease :demo:assembleRelease :watch-demo:assembleRelease
      - uses: actions/upload-artifact@v4
        with:
          name: android
          path: |
            target/maven
            android-demo/app/build/outputs/apk/release
      - name: Let the emulator use KVM
        run: sudo chmod 666 /dev/kvm
      - name: Play the demo scene on an emulator
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: 35
          arch: x86_64
          profile: pixel_6
          script: scripts/mobile/smoke-android.sh android-demo/app/build/outputs/apk/release/demo-release.apk

  ios:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: brew install xcodegen
      - name: Build the XCFramework
        run: scripts/mobile/xcframework.sh
      - name: Build the package for macOS
        run: swift build --package-path bindings/swift
      - uses: actions/upload-artifact@v4
        with:
          name: swift-package
          path: bindings/swift
      - name: Build the app, for a device and for a simulator
        working-directory: ios-demo
        run: |
          xcodegen
          for platform in iOS 'iOS Simulator'; do
            xcodebuild -scheme HeedfulDemo -destination "generic/platform=$platform" \
              -derivedDataPath build/derived CODE_SIGNING_ALLOWED=NO build
          done
      - name: Play the demo scene on a simulator
        run: scripts/mobile/smoke-ios.sh ios-demo/build/derived/Build/Products/Debug-iphonesimulator/HeedfulDemo.app
