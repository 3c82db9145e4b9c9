# The repository is its own tap: `brew tap OWNER/winnow URL`, and then `brew install winnow`.
class Winnow < Formula
  desc "HTTP proxy that checks and repairs JSON responses"
  # The tap's own clone, so that the formula works wherever the repository is kept.
  url "file://#{File.expand_path("..", __dir__)}", using: :git, tag: "v0.3.0"
  head "file://#{File.expand_path("..", __dir__)}", using: :git, branch: "main"

  depends_on "pkgconf" => :build
  depends_on "isa-l"
  depends_on "libdeflate"
  depends_on "libyaml"
  # Homebrew builds with Xcode, and the one with Swift 6.3 needs this.
  depends_on macos: :tahoe
  depends_on "openssl@3"
  depends_on "pcre2"

  def install
    # SwiftPM's sandbox cannot start inside Homebrew's.
    system "swift", "build", "--disable-sandbox", "--configuration", "release", "--product", "winnow"
    bin.install ".build/release/winnow"
    pkgshare.install Dir["config/*"]
    doc.install "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs"
    generate_completions_from_executable(bin/"winnow", "completions")
  end

  test do
    (testpath/"count.yaml").write "items: {type: integer}"
    assert_equal "[3]", pipe_output("#{bin}/winnow check --schema count.yaml 2>/dev/null", '["3"]').strip
  end
end
