package process

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
)

// These ports lie below those that the kernel chooses by itself. It could give one of those to
// a new connection before the program that was promised it has started to listen.
const firstPort, portCount = 20_000, 10_000

var (
	// portOrder is random, so that two harnesses on one machine do not keep trying the same port.
	portOrder  = sync.OnceValue(func() []int { return rand.Perm(portCount) })
	portsTried atomic.Int64
)

// FreeAddress returns a loopback address with a port that nothing listens on. It repeats a port only after trying all the others.
func FreeAddress() (string, error) {
	for range portCount {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+portOrder()[portsTried.Add(1)%portCount])
		listener, err := net.Listen("tcp", address) //nolint:noctx // Binding does not block.
		if err == nil {
			return address, listener.Close()
		} else if !errors.Is(err, syscall.EADDRINUSE) {
			return "", err
		}
	}
	return "", fmt.Errorf("no port from %d to %d is free", firstPort, firstPort+portCount-1)
}
