#!/bin/sh
# Process 1 of the node's own PID and mount namespaces, run in the state folder.
# When it dies, the kernel takes every pod, shim and mount with it.
set -eu

mount -t proc proc /proc

# The kubelet, containerd and CNI write to fixed paths in these three.
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/log
mkdir var-lib var-lib-work
mount -t overlay overlay -o "lowerdir=/var/lib,upperdir=$PWD/var-lib,workdir=$PWD/var-lib-work" /var/lib

# The kubelet would set these for the whole machine, so it is given copies.
for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops \
  kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
  copy=/run/sysctl-${setting##*/}
  cat "/proc/sys/$setting" >"$copy"
  mount --bind "$copy" "/proc/sys/$setting"
done
mount --make-rshared /

# Should a containerd ignore hosts/_default, the proxy keeps its pulls on loopback.
HTTPS_PROXY=$REGISTRY HTTP_PROXY=$REGISTRY containerd --config containerd.toml &
while [ ! -S /run/containerd/containerd.sock ]; do
  kill -0 $!
  sleep 0.05
done
kubelet --config kubelet.yaml --kubeconfig cluster.kubeconfig --root-dir "$PWD/kubelet" \
  --cert-dir "$PWD/kubelet/pki" --hostname-override "$NODE_NAME" --node-ip "$NODE_IP" &
wait $!
