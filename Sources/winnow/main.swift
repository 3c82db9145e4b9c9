import Foundation
import WinnowCore
import WinnowEngine

// The engine recurses as deep as a body nests, which takes more stack than a main thread is sure to have.
let thread = Thread { exit(Command.run(Array(CommandLine.arguments.dropFirst())).rawValue) }
thread.stackSize = ThreadStack.size
thread.start()
while true { pause() }
