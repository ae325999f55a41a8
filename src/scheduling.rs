//! How the system shares the cores among the processes of a run.

/// Has this process, and all that it starts, run each thread until it waits or has had its turn.
///
/// A browser is dozens of threads that wake each other for every message. On busy cores, letting each such wake-up cut in
/// makes a suite a tenth slower. A system that refuses any of this only runs at its usual pace.
#[cfg(target_os = "linux")]
pub fn favour_throughput() {
    use nix::libc;
    const TURN: std::time::Duration = std::time::Duration::from_millis(6);
    const CAP_SYS_NICE: libc::c_ulong = 23;
    #[expect(
        unsafe_code,
        reason = "neither call has a safe wrapper, and the one pointer is to a local that outlives it"
    )]
    unsafe {
        let attributes = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: libc::SCHED_BATCH as u32,
            sched_nice: libc::getpriority(libc::PRIO_PROCESS, 0),
            sched_runtime: TURN.as_nanos() as u64,
            ..std::mem::zeroed()
        };
        libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        // Under root, Chromium would raise some of its threads above the rest.
        libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_NICE);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn favour_throughput() {}
