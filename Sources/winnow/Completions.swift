import WinnowEngine

extension Command {
  static let completions = Command(
    name: "completions", summary: "Print a completion script for bash, zsh or fish", operands: "SHELL", operandLimit: 1,
    details: """
      `make install` puts them where the shells look. To load one by hand:

        source <(winnow completions bash)
        winnow completions zsh > ~/.zfunc/_winnow
        winnow completions fish | source
      """
  ) { arguments in
    switch arguments.operands.first {
    case "bash": try show(bashScript.lines)
    case "zsh": try show(zshScript.lines)
    case "fish": try show(fishScript)
    default: throw Problem("name a shell: winnow completions bash, zsh or fish")
    }
  }

  private static var bashScript: String {
    let choices = Flag.serving.compactMap { flag -> String? in
      guard case .choice(let names) = flag.value else { return nil }
      return "    *:\(flag.name):*) words='\(names.joined(separator: " "))' ;;"
    }
    let flags = all.map { "    \($0.name):*:-*) words='\(($0.flags + [.help]).map(\.name).joined(separator: " "))' ;;" }
    return """
      # shellcheck shell=bash disable=SC2207
      _winnow() {
        local words=''
        case "${COMP_WORDS[1]}:$3:$2" in
      \((choices + flags).joined(separator: "\n"))
          completions:*) words='bash zsh fish' ;;
        esac
        [[ $COMP_CWORD == 1 ]] && words='\(all.map(\.name).joined(separator: " ")) --help --version'
        COMPREPLY=($(compgen -W "$words" -- "$2"))
      }
      complete -o default -F _winnow winnow
      """
  }

  private static var zshScript: String {
    let cases = all.map { command in
      let flags = (command.flags + [.help]).map { flag in
        let value =
          switch flag.value {
          case .none: ""
          case .text(let placeholder): ":\(placeholder.replacing(":", with: "\\:")): "
          case .file: ":file:_files"
          case .choice(let names): ":value:(\(names.joined(separator: " ")))"
          }
        return quoted("\(flag.name)[\(flag.summary)]\(value)")
      }
      let operands =
        command.name == "completions"
        ? ["':shell:(bash zsh fish)'"] : command.operandLimit > 0 ? ["'*:file:_files'"] : []
      return "    \(command.name)) _arguments \((flags + operands).joined(separator: " \\\n      ")) ;;"
    }
    return """
      #compdef winnow
      if (( CURRENT == 2 )); then
        local -a subcommands=(\(all.map { quoted("\($0.name):\($0.summary)") }.joined(separator: " ")))
        _describe command subcommands
      else
        shift words
        (( CURRENT-- ))
        case $words[1] in
      \(cases.joined(separator: "\n"))
        esac
      fi
      """
  }

  private static var fishScript: [String] {
    all.flatMap { command in
      ["complete -c winnow -f -n __fish_use_subcommand -a \(command.name) -d \(quoted(command.summary))"]
        + (command.flags + [.help]).map { flag in
          let value =
            switch flag.value {
            case .none: ""
            case .text: " -x"
            case .file: " -r"
            case .choice(let names): " -x -a '\(names.joined(separator: " "))'"
            }
          let condition = "-n '__fish_seen_subcommand_from \(command.name)'"
          return "complete -c winnow \(condition) -l \(flag.name.dropFirst(2))\(value) -d \(quoted(flag.summary))"
        }
    } + ["complete -c winnow -f -n '__fish_seen_subcommand_from completions' -a 'bash zsh fish'"]
  }

  private static func quoted(_ text: String) -> String { "'" + text.replacing("'", with: #"'\''"#) + "'" }
}
