/*
 * Several datagrams in one system call, on Linux. Both functions return how many they moved. After
 * 0, use the transport for one datagram: only that can say what, if anything, is wrong.
 */
#ifndef SJ_NET_UDP_BURST_H
#define SJ_NET_UDP_BURST_H

#include "net/udp.h"

/* The most that one call reads. */
#define SJ_UDP_BURST 32

/* Sends the first few. It is cheapest if those for one peer have one size and lie end to end. */
size_t sj_udp_send_burst(sj_udp *udp, const sj_datagram *datagrams, size_t count);

/* Fills the first few, each as the transport's receive would. */
size_t sj_udp_receive_burst(const sj_udp *udp, sj_datagram *datagrams, size_t count);

#endif
