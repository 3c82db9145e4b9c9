// Nearly every file here uses the shared data or the seeded generator.
@_exported import WinnowTestSupport
