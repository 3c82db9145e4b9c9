// swift-tools-version: 6.3
import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error)]

let package = Package(
  name: "winnow",
  platforms: [.macOS(.v15)],
  targets: [
    .target(name: "WinnowConfig", dependencies: ["WinnowEngine"], swiftSettings: strict),
    .target(name: "WinnowHTTP", dependencies: ["WinnowEngine"], swiftSettings: strict),
    .target(name: "WinnowEngine", swiftSettings: strict),
    .testTarget(name: "WinnowEngineTests", dependencies: ["WinnowEngine"]),
  ]
)
