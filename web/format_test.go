package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRelativeTimes(t *testing.T) {
	for offset, want := range map[time.Duration]string{
		-time.Second: "just now", -150 * time.Second: "2 minutes ago", 7*24*time.Hour - time.Minute: "in 7 days",
	} {
		assert.Equal(t, want, relative(new(time.Now().Add(offset))))
	}
}
