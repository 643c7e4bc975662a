// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Care",
    platforms: [.iOS(.v16), .macOS(.v13)],
    products: [.library(name: "Care", targets: ["Care"])],
    dependencies: [.package(name: "Heedful", path: "../../bindings/swift")],
    targets: [
        .target(name: "Care", dependencies: [.product(name: "Heedful", package: "Heedful")]),
        .testTarget(name: "CareTests", dependencies: ["Care"]),
    ]
)
