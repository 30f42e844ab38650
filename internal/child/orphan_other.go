//go:build !linux

package child

import "syscall"

// Only Linux tells a process that its parent has died.
func signalWhenOrphaned(*syscall.SysProcAttr, syscall.Signal) {}
