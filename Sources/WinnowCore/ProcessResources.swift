import CLinux
import Foundation

/// What the process may use, and how it is set up for serving.
package enum ProcessResources {
  /// The cores that this process may run on, within its container's CPU limit.
  package static var processors: Int {
    processors(installed: ProcessInfo.processInfo.activeProcessorCount) {
      try? String(contentsOfFile: $0, encoding: .utf8)
    }
  }

  static func processors(installed: Int, read: (String) -> String?) -> Int {
    func words(_ path: String) -> [Substring] { read(path)?.split(whereSeparator: \.isWhitespace) ?? [] }
    var limits = [installed]
    if let mask = words("/proc/self/status").drop(while: { $0 != "Cpus_allowed:" }).dropFirst().first {
      limits.append(mask.compactMap(\.hexDigitValue).reduce(0) { $0 + $1.nonzeroBitCount })
    }
    // A quota and its period, from cgroup v2 (the container's root, then the process's own group) and from v1.
    let group = words("/proc/self/cgroup").first { $0.hasPrefix("0::") }?.dropFirst(3) ?? ""
    let quotas = [
      words("/sys/fs/cgroup/cpu.max"), words("/sys/fs/cgroup\(group)/cpu.max"),
      words("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") + words("/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
    ]
    for numbers in quotas.map({ $0.compactMap { Int($0) }.filter { $0 > 0 } }) where numbers.count == 2 {
      limits.append((numbers[0] - 1) / numbers[1] + 1)
    }
    return max(1, limits.min() ?? 1)
  }

  /// The bytes that `ulimit -v` allows, or `Int.max`.
  package static var addressSpace: Int {
    #if os(Linux)
      var limit = rlimit()
      return getrlimit(__rlimit_resource_t(RLIMIT_AS.rawValue), &limit) == 0 ? Int(clamping: limit.rlim_cur) : .max
    #else
      return .max
    #endif
  }

  /// Runs once, on first use.
  package static let prepared: Void = {
    signal(SIGPIPE, SIG_IGN)
    // Dispatch opens its descriptors for its first timer, and traps if none are left by then.
    let fired = DispatchSemaphore(value: 0)
    DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(1)) { fired.signal() }
    _ = fired.wait(timeout: .now() + .milliseconds(100))
    #if os(Linux)
      let descriptors = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
      let ceiling = rlim_t.max
      // By default glibc hands each large buffer back to the kernel, and the next request pays for the page faults.
      mallopt(M_MMAP_THRESHOLD, 4 << 20)
      mallopt(M_TRIM_THRESHOLD, 64 << 20)
      // An arena for each thread reserves 64 MB of addresses, which under `ulimit -v` the bodies need.
      if addressSpace != .max { mallopt(M_ARENA_MAX, 1) }
    #else
      let descriptors = RLIMIT_NOFILE
      // The hard limit is usually infinite here, but the kernel refuses more than its own limit for a process.
      var allowed = OPEN_MAX
      var size = MemoryLayout.size(ofValue: allowed)
      _ = sysctlbyname("kern.maxfilesperproc", &allowed, &size, nil, 0)
      let ceiling = rlim_t(allowed)
    #endif
    var limit = rlimit()
    guard getrlimit(descriptors, &limit) == 0 else { return }
    limit.rlim_cur = max(limit.rlim_cur, min(limit.rlim_max, ceiling))
    setrlimit(descriptors, &limit)
  }()

  /// Gives back the memory that a burst of work left free.
  package static func releaseFreeMemory() {
    #if os(Linux)
      malloc_trim(0)
    #endif
  }

  /// Lowers the calling thread's priority, so that a loop on the same core runs as soon as it has an event.
  static func yieldToLoops() {
    #if os(Linux)
      // On Linux this applies to one thread.
      _ = nice(10)
    #else
      pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0)
    #endif
  }

  /// Enough for the deepest body under the most nested contract. Pages that a thread never reaches cost nothing.
  package static var stackSize: Int {
    #if DEBUG
      // Unoptimized frames are several times larger.
      96 << 20
    #else
      24 << 20
    #endif
  }

  /// Starts a thread that may filter a body.
  package static func startThread(named name: String, _ body: @escaping @Sendable () -> Void) {
    let thread = Thread(block: body)
    thread.name = name
    thread.stackSize = stackSize
    thread.start()
  }
}
