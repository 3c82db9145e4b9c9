import Foundation
import WinnowCore

// The engine recurses as deep as a body nests, which takes more stack than a main thread is sure to have.
ProcessResources.startThread(named: "winnow") { exit(Command.run(Array(CommandLine.arguments.dropFirst())).rawValue) }
while true { pause() }
