// swift-tools-version: 6.3
import PackageDescription

let strict: [SwiftSetting] = [
  .treatAllWarnings(as: .error),
  // Debug builds, and so the tests, check exclusive access at run time. In a release that costs up to a fifth.
  .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release)),
]

let package = Package(
  name: "winnow",
  platforms: [.macOS(.v15)],
  products: [.executable(name: "winnow", targets: ["winnow"])],
  targets: [
    .executableTarget(name: "winnow", dependencies: ["WinnowApp"], swiftSettings: strict),
    .target(name: "WinnowApp", dependencies: ["WinnowAdmin", "WinnowProxy"], swiftSettings: strict),
    .target(name: "WinnowAdmin", dependencies: ["WinnowProxy"], swiftSettings: strict),
    .target(
      name: "WinnowProxy", dependencies: ["WinnowConfig", "WinnowNet", "CZlib"], swiftSettings: strict,
      linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.macOS]))]),
    .target(name: "WinnowConfig", dependencies: ["WinnowHTTP", "WinnowEngine", "CYaml"], swiftSettings: strict),
    .target(name: "WinnowNet", dependencies: ["WinnowHTTP", "CCurl", "CLinux"], swiftSettings: strict),
    .target(name: "WinnowHTTP", dependencies: ["WinnowEngine"], swiftSettings: strict),
    .target(name: "WinnowEngine", dependencies: ["CPCRE2"], swiftSettings: strict),
    .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
    .systemLibrary(name: "CLinux"),
    .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
    .systemLibrary(name: "CYaml", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"]), .brew(["libyaml"])]),
    .systemLibrary(name: "CPCRE2", pkgConfig: "libpcre2-8", providers: [.apt(["libpcre2-dev"]), .brew(["pcre2"])]),
    .target(name: "WinnowTestSupport", path: "Tests/WinnowTestSupport"),
    .testTarget(name: "WinnowAdminTests", dependencies: ["WinnowAdmin", "WinnowTestSupport", "winnow"]),
    .testTarget(name: "WinnowNetTests", dependencies: ["WinnowNet", "WinnowTestSupport"]),
    .testTarget(name: "WinnowCommandTests", dependencies: ["winnow", "WinnowTestSupport"]),
    .testTarget(name: "WinnowProxyTests", dependencies: ["winnow", "WinnowTestSupport"]),
    .testTarget(name: "WinnowConfigTests", dependencies: ["WinnowConfig", "WinnowTestSupport"]),
    .testTarget(name: "WinnowEngineTests", dependencies: ["WinnowEngine", "WinnowTestSupport"]),
  ]
)
