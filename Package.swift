// swift-tools-version: 6.3
import PackageDescription

let strict: [SwiftSetting] = [.treatAllWarnings(as: .error)]

let package = Package(
  name: "winnow",
  platforms: [.macOS(.v15)],
  targets: [
    .target(name: "WinnowEngine", swiftSettings: strict)
  ]
)
