//! Linux's `sendmmsg`: blocks for many peers in one system call.

#![allow(unsafe_code, reason = "neither the standard library nor quinn-udp wraps sendmmsg")]

use std::net::{IpAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::{io, mem};

use socket2::SockAddr;

use crate::outbox::Block;

const MAX_BLOCKS_PER_CALL: usize = 64;

/// Sends blocks whose contents lie end to end. Returns how many went, or why the first did not.
pub(crate) fn send_many(
    socket: &UdpSocket,
    blocks: &[Block],
    mut contents: &[u8],
) -> io::Result<usize> {
    let blocks = &blocks[..blocks.len().min(MAX_BLOCKS_PER_CALL)];
    let mut parts = [const { None }; MAX_BLOCKS_PER_CALL];
    // SAFETY: the headers hold only integers and raw pointers, for which zero is a valid value.
    let mut headers: [libc::mmsghdr; MAX_BLOCKS_PER_CALL] = unsafe { mem::zeroed() };
    for ((block, part), header) in blocks.iter().zip(&mut parts).zip(&mut headers) {
        let (own, rest) = contents.split_at(block.bytes);
        contents = rest;
        let buffer = libc::iovec { iov_base: own.as_ptr().cast_mut().cast(), iov_len: own.len() };
        let (address, buffer, control) =
            part.insert((SockAddr::from(block.route.to), buffer, Control::of(block)));
        let header = &mut header.msg_hdr;
        header.msg_name = address.as_ptr().cast_mut().cast();
        header.msg_namelen = address.len();
        header.msg_iov = buffer;
        header.msg_iovlen = 1;
        header.msg_controllen = control.used_bytes as _;
        header.msg_control = control.words.as_mut_ptr().cast();
    }
    // SAFETY: the first `blocks.len()` headers point into `parts` and the contents, with the right
    // lengths. Both outlive the call and stay in place, and the system only reads them.
    let sent =
        unsafe { libc::sendmmsg(socket.as_raw_fd(), headers.as_mut_ptr(), blocks.len() as _, 0) };
    usize::try_from(sent).map_err(|_| io::Error::last_os_error())
}

/// A block's control messages. Words give them the alignment that their headers need.
struct Control {
    words: [u64; 8],
    used_bytes: usize,
}

impl Control {
    fn of(block: &Block) -> Self {
        let mut control = Self { words: [0; 8], used_bytes: 0 };
        if block.datagrams > 1 {
            control.push(libc::SOL_UDP, libc::UDP_SEGMENT, block.segment_bytes as u16);
        }
        match block.route.source {
            Some(IpAddr::V4(source)) => {
                let ipi_spec_dst = libc::in_addr { s_addr: u32::from_ne_bytes(source.octets()) };
                let info = libc::in_pktinfo {
                    ipi_ifindex: 0,
                    ipi_spec_dst,
                    ipi_addr: libc::in_addr { s_addr: 0 },
                };
                control.push(libc::IPPROTO_IP, libc::IP_PKTINFO, info);
            }
            Some(IpAddr::V6(source)) => {
                let info = libc::in6_pktinfo {
                    ipi6_ifindex: 0,
                    ipi6_addr: libc::in6_addr { s6_addr: source.octets() },
                };
                control.push(libc::IPPROTO_IPV6, libc::IPV6_PKTINFO, info);
            }
            None => {}
        }
        control
    }

    fn push<T: Copy>(&mut self, level: libc::c_int, kind: libc::c_int, value: T) {
        let value_bytes = size_of::<T>() as libc::c_uint;
        // SAFETY: these two only do arithmetic.
        let (length, space) =
            unsafe { (libc::CMSG_LEN(value_bytes), libc::CMSG_SPACE(value_bytes) as usize) };
        assert!(self.used_bytes + space <= size_of_val(&self.words));
        // SAFETY: the message fits, as just checked. Its header is aligned, because the words are
        // and every earlier message takes a multiple of that alignment.
        unsafe {
            let header = self.words.as_mut_ptr().byte_add(self.used_bytes).cast::<libc::cmsghdr>();
            (*header).cmsg_len = length as _;
            (*header).cmsg_level = level;
            (*header).cmsg_type = kind;
            libc::CMSG_DATA(header).cast::<T>().write_unaligned(value);
        }
        self.used_bytes += space;
    }
}
