import Foundation
import WinnowApp
import WinnowConfig
import WinnowEngine

extension Command {
  static let serve = Command(
    name: "serve", summary: "Run the proxy", flags: Flag.serving,
    details: """
      By default it removes text that deceives, and reports all else that is wrong. The mode says how far it may go: report
      changes nothing, clean is that default, mend converts values, repair also removes them, and block refuses.

        winnow serve --upstream https://api.example/v1
        winnow serve --upstream https://api.example/v1 --openapi api.yaml --mode repair
        winnow serve --config winnow.yaml

      Each flag has a variable, such as WINNOW_UPSTREAM or WINNOW_PUBLIC_URL, and WINNOW_ADMIN_TOKEN sets the admin
      port's token. Flags beat variables, which beat the file. Edited files reload by themselves, and on SIGHUP.
      """
  ) {
    let service = try Service($0.invocation)
    service.start()
    service.run()
  }

  static let demo = Command(
    name: "demo", summary: "Run the proxy in front of a sample API that is full of defects",
    flags: Flag.settings(.config, .mode, .text, .listen, .tls, .admin, .log),
    details: """
      It works in a temporary copy of the sample rules and bodies, which you can edit while it runs. With --config it
      uses those rules, and the samples folder beside them if there is one. --debug is on.
      """
  ) { arguments in
    var invocation = arguments.invocation
    let copy = try DemoFolder()
    defer { copy.remove() }
    let rules = invocation.flags[.config].map { URL(filePath: $0) } ?? copy.url.appending(path: "winnow.yaml")
    let own = rules.deletingLastPathComponent().appending(path: "samples")
    let upstream = try SampleUpstream.start(
      serving: FileManager.default.fileExists(atPath: own.path + "/books.json")
        ? own : copy.url.appending(path: "samples"))
    let defaults: [Option: String] = [.config: rules.path, .upstream: upstream.url, .debug: "true"]
    // As flags, so that a variable which points at a real API does not turn the demo on it.
    invocation.flags.merge(defaults) { given, _ in given }
    let service = try Service(invocation)
    service.start(cleanUp: copy.remove)
    let suggestions = [
      ("curl \(upstream.url)/books", "# the catalog as the API sends it"),
      ("\(service.curl) -i \(service.url)/books", "# cleaned, with a report in X-Validation-Report"),
      ("\(service.curl) -H 'X-Validation-Mode: explain' \(service.url)/books", "# every issue, one by one"),
      ("\(service.curl) -i \(service.url)/books/b3", "# a book beyond repair"),
      ("\(service.curl) -i \(service.url)/loans", "# loans, checked against the catalog"),
      ("\(service.curl) -i \(service.url)/lookup.php", "# a flat record, reshaped"),
    ]
    Terminal.write(
      ["", "Try:"] + columns(suggestions) + [""] + (service.adminURL.map { ["Watch it live at \($0)"] } ?? [])
        + [
          "The rules are in \(rules.displayPath); edits apply as you save."
            + (arguments.invocation.flags[.config] == nil ? " This copy is deleted on exit." : ""),
          "The demo is in repair mode, which removes what cannot be mended. Your own API starts in clean, which only removes",
          "text that deceives and reports the rest. Try them in the rules, and report, mend and block too.",
          "",
        ])
    withExtendedLifetime(upstream.server) { service.run() }
  }

}
