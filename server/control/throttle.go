package control

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

const throttleWindow = 5 * time.Minute

// throttle counts attempts by key, each in a window that starts with its first attempt.
type throttle struct {
	mu       sync.Mutex
	windows  map[string]window
	prunedAt time.Time
}

type window struct {
	attempts int
	ends     time.Time
}

// allow counts the attempt before its outcome is known, so that parallel guesses cannot outrun the limit.
func (t *throttle) allow(key string, limit int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.prune(now)
	current := t.windows[key]
	if now.After(current.ends) {
		current = window{ends: now.Add(throttleWindow)}
	}
	if current.attempts >= limit {
		return false
	}
	current.attempts++
	t.windows[key] = current
	return true
}

// forgive takes back an attempt that succeeded.
func (t *throttle) forgive(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if current := t.windows[key]; current.attempts > 0 {
		current.attempts--
		t.windows[key] = current
	}
}

// network counts an IPv6 client by its /64, since it can use any address in that.
func network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}

func (t *throttle) prune(now time.Time) {
	if t.windows == nil {
		t.windows = map[string]window{}
	}
	if now.Sub(t.prunedAt) > throttleWindow {
		maps.DeleteFunc(t.windows, func(_ string, w window) bool { return now.After(w.ends) })
		t.prunedAt = now
	}
}
