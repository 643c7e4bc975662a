name: HeedfulDemo
options:
  deploymentTarget:
    iOS: "16.0"
packages:
  Heedful:
    path: ../bindings/swift
  Care:
    path: Care
targets:
  HeedfulDemo:
    type: application
    platform: iOS
    sources: [App]
    scheme: {}
    dependencies:
      - package: Heedful
      - package: Care
    settings:
      PRODUCT_BUNDLE_IDENTIFIER: org.heedful.demo
      SWIFT_VERSION: "6.0"
      ASSETCATALOG_COMPILER_APPICON_NAME: ""
    info:
      path: build/Info.plist
      properties:
        CFBundleDisplayName: Heedful
        NSMicrophoneUsageDescription: Heedful listens for crying and shouting. No audio is stored or sent.
        NSLocalNetworkUsageDescription: Heedful sends alerts to your own server, if you choose one on this network.
        UIBackgroundModes: [audio]
        UILaunchScreen: {}
        UISupportedInterfaceOrientations:
          - UIInterfaceOrientationPortrait
          - UIInterfaceOrientationPortraitUpsideDown
          - UIInterfaceOrientationLandscapeLeft
          - UIInterfaceOrientationLandscapeRight
    entitlements:
      path: build/HeedfulDemo.entitlements
      properties:
        com.apple.developer.usernotifications.time-sensitive: true
