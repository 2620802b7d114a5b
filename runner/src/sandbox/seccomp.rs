//! The system calls that a sandboxed program is refused.

/// The filter, as bubblewrap reads it.
#[cfg(target_os = "linux")]
pub(super) fn filter() -> anyhow::Result<Vec<u8>> {
    use std::collections::BTreeMap;

    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen::Dword, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
        sock_filter,
    };

    let refused = [
        // These reach across namespaces.
        libc::SYS_add_key,
        libc::SYS_keyctl,
        libc::SYS_request_key,
        libc::SYS_io_uring_setup,
        libc::SYS_io_uring_enter,
        libc::SYS_io_uring_register,
        libc::SYS_syslog,
        // These reach into other processes, or far into the kernel.
        libc::SYS_ptrace,
        libc::SYS_process_vm_readv,
        libc::SYS_process_vm_writev,
        libc::SYS_pidfd_getfd,
        libc::SYS_bpf,
        libc::SYS_perf_event_open,
        libc::SYS_userfaultfd,
        // These change what it sees.
        libc::SYS_mount,
        libc::SYS_umount2,
        libc::SYS_pivot_root,
        libc::SYS_chroot,
        libc::SYS_fsopen,
        libc::SYS_fsmount,
        libc::SYS_fspick,
        libc::SYS_move_mount,
        libc::SYS_open_tree,
        libc::SYS_mount_setattr,
        libc::SYS_open_by_handle_at,
        libc::SYS_setns,
        libc::SYS_unshare,
        // These hold memory that no process is charged for.
        libc::SYS_memfd_create,
        libc::SYS_memfd_secret,
        libc::SYS_shmget,
        libc::SYS_msgget,
        libc::SYS_semget,
        // It stays on its own core.
        libc::SYS_sched_setaffinity,
    ];
    let mut rules = BTreeMap::from(refused.map(|call| (call, Vec::new())));
    let argument = |index, test, value| SeccompCondition::new(index, Dword, test, value);

    // Only these families are kept apart by the network namespace. vsock, for one, is not.
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6];
    let is_other_family = families.map(|family| argument(0, SeccompCmpOp::Ne, family as u64));
    let is_other_family = SeccompRule::new(is_other_family.into_iter().collect::<Result<_, _>>()?)?;
    rules.insert(libc::SYS_socket, vec![is_other_family.clone()]);
    rules.insert(libc::SYS_socketpair, vec![is_other_family]);

    // Shared memory must lie in /dev/shm, which has a size.
    let shared = (libc::MAP_SHARED | libc::MAP_ANONYMOUS) as u64;
    let is_shared = argument(3, SeccompCmpOp::MaskedEq(shared), shared)?;
    rules.insert(libc::SYS_mmap, vec![SeccompRule::new(vec![is_shared])?]);

    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;

    // The x32 calls have the same architecture and other numbers, so they would pass every rule.
    const X32_CALLS: u32 = 0x4000_0000;
    let instruction = |code: u32, k, jf| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let refuse_x32 = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, X32_CALLS, 1),
        instruction(
            libc::BPF_RET | libc::BPF_K,
            libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
            0,
        ),
    ];

    let mut bytes = Vec::new();
    for sock_filter { code, jt, jf, k } in refuse_x32.into_iter().chain(BpfProgram::try_from(filter)?) {
        bytes.extend(code.to_ne_bytes().into_iter().chain([jt, jf]).chain(k.to_ne_bytes()));
    }
    Ok(bytes)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn filter() -> anyhow::Result<Vec<u8>> {
    anyhow::bail!("it needs Linux; run this on a Linux machine, or in WSL 2")
}
