// swift-tools-version: 6.3
import PackageDescription

// Only where .ci/run asks for it, so that a deprecation in a user's SDK cannot break an install.
let warnings: [SwiftSetting] = Context.environment["WINNOW_WARNINGS"] == "errors" ? [.treatAllWarnings(as: .error)] : []

let strict: [SwiftSetting] =
  warnings + [
    // Debug builds, and so the tests, check exclusive access at run time. In a release that costs up to a fifth.
    .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release)),
    // Otherwise each file is optimized apart, and a small function from another file can stay a call in a hot loop.
    .unsafeFlags(["-Xfrontend", "-enable-single-module-llvm-emission"], .when(configuration: .release)),
  ]

// SwiftPM recompiles a target only when a direct dependency changes, and code that is compiled against an old layout
// of a type corrupts memory. So each target names every layer below it.
let httpLayers: [Target.Dependency] = ["WinnowHTTP", "WinnowCore"]
let engineLayers: [Target.Dependency] = ["WinnowEngine", "WinnowCore"]
let contractLayers = ["WinnowContracts"] + engineLayers
let configLayers = ["WinnowConfig", "WinnowMocks", "WinnowHTTP"] + contractLayers
let exchangeLayers = ["WinnowExchange"] + configLayers
let findingLayers = ["WinnowFindings", "WinnowInference", "WinnowHAR"] + exchangeLayers
let proxyLayers = ["WinnowProxy", "WinnowNet", "WinnowHAR"] + exchangeLayers
let adminLayers = ["WinnowAdmin", "WinnowNet"] + findingLayers
let allLayers = ["WinnowApp", "WinnowProxy"] + adminLayers

let package = Package(
  name: "winnow",
  platforms: [.macOS(.v15)],
  products: [.executable(name: "winnow", targets: ["winnow"])],
  targets: [
    .executableTarget(
      name: "winnow", dependencies: allLayers, swiftSettings: strict, plugins: ["EmbedFiles"]),
    .target(name: "WinnowProbe", swiftSettings: strict),
    .target(
      name: "WinnowApp", dependencies: ["WinnowProxy"] + adminLayers, swiftSettings: strict, plugins: ["EmbedFiles"]),
    .target(
      name: "WinnowAdmin", dependencies: ["WinnowNet"] + findingLayers, exclude: ["Page/Web"], swiftSettings: strict,
      plugins: ["EmbedFiles"]),
    .target(
      name: "WinnowFindings", dependencies: ["WinnowInference", "WinnowHAR"] + exchangeLayers, swiftSettings: strict),
    .target(name: "WinnowProxy", dependencies: ["WinnowNet", "WinnowHAR"] + exchangeLayers, swiftSettings: strict),
    .target(
      name: "WinnowExchange", dependencies: ["CDeflate", "CISAL"] + configLayers, swiftSettings: strict,
      linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.macOS]))]),
    .target(
      name: "WinnowConfig", dependencies: ["CYaml", "WinnowMocks", "WinnowHTTP"] + contractLayers, swiftSettings: strict
    ),
    .target(name: "WinnowMocks", dependencies: engineLayers, swiftSettings: strict),
    .target(name: "WinnowContracts", dependencies: engineLayers, swiftSettings: strict),
    .target(name: "WinnowInference", dependencies: ["WinnowHAR"] + contractLayers, swiftSettings: strict),
    .target(name: "WinnowHAR", dependencies: engineLayers, swiftSettings: strict),
    .target(name: "WinnowNet", dependencies: ["CCurl", "CLinux", "COpenSSL"] + httpLayers, swiftSettings: strict),
    .target(name: "WinnowHTTP", dependencies: ["WinnowCore"], swiftSettings: strict),
    .target(name: "WinnowEngine", dependencies: ["CLinux", "CPCRE2", "WinnowCore"], swiftSettings: strict),
    .target(name: "WinnowCore", dependencies: ["CDeflate", "CLinux"], swiftSettings: strict),
    .plugin(name: "EmbedFiles", capability: .buildTool(), dependencies: ["embed-files"]),
    .executableTarget(name: "embed-files", path: "Plugins/embed-files", swiftSettings: strict),
    .systemLibrary(name: "CCurl", providers: [.apt(["libcurl4-openssl-dev"])]),
    .systemLibrary(name: "CLinux"),
    .systemLibrary(name: "COpenSSL", pkgConfig: "openssl", providers: [.apt(["libssl-dev"]), .brew(["openssl@3"])]),
    .systemLibrary(
      name: "CDeflate", pkgConfig: "libdeflate",
      providers: [.apt(["libdeflate-dev", "zlib1g-dev"]), .brew(["libdeflate"])]),
    .systemLibrary(name: "CISAL", pkgConfig: "libisal", providers: [.apt(["libisal-dev"]), .brew(["isa-l"])]),
    .systemLibrary(name: "CYaml", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"]), .brew(["libyaml"])]),
    .systemLibrary(name: "CPCRE2", pkgConfig: "libpcre2-8", providers: [.apt(["libpcre2-dev"]), .brew(["pcre2"])]),
    .target(name: "WinnowTestSupport", dependencies: ["COpenSSL"] + engineLayers, path: "Tests/WinnowTestSupport"),
    .testTarget(
      name: "WinnowAdminTests", dependencies: ["WinnowTestSupport", "winnow"] + adminLayers),
    .testTarget(name: "WinnowNetTests", dependencies: ["WinnowNet", "WinnowTestSupport"] + httpLayers),
    .testTarget(name: "WinnowCommandTests", dependencies: ["winnow", "WinnowTestSupport"] + engineLayers),
    .testTarget(name: "WinnowProxyTests", dependencies: ["winnow", "WinnowTestSupport"] + proxyLayers),
    .testTarget(
      name: "WinnowProbeTests", dependencies: ["WinnowProbe", "winnow", "WinnowTestSupport"] + contractLayers),
    .testTarget(name: "WinnowExchangeTests", dependencies: ["WinnowTestSupport"] + exchangeLayers),
    .testTarget(name: "WinnowConfigTests", dependencies: ["WinnowTestSupport"] + exchangeLayers),
    .testTarget(
      name: "WinnowEngineTests",
      dependencies: ["WinnowInference", "WinnowMocks", "WinnowHAR", "WinnowTestSupport"] + contractLayers),
  ]
)
