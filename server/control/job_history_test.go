package control

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tailrace/internal/report"
)

func TestASlotGrowsOnlyWhileItKeepsRising(t *testing.T) {
	const mib = 1 << 20
	growth := func(active bool, silentSteps int64, mebibytes ...int64) *report.Growth {
		history := report.History{StepSeconds: 10, To: time.Unix((int64(len(mebibytes))+silentSteps)*10, 0)}
		slot := report.Slot{Active: active, MaxRetainedBytes: 1000 * mib}
		for i, size := range mebibytes {
			slot.RetainedWALBytes = size * mib
			history.Samples = append(history.Samples, report.Sample{At: time.Unix(int64(i)*10, 0), RetainedWALBytes: size * mib})
		}
		return slotGrowth(&slot, history)
	}
	held := growth(true, 0, 500, 100, 110, 120, 130, 140, 150, 160)
	require.NotNil(t, held)
	assert.Equal(t, report.Growth{BytesPerSecond: mib, UntilCap: 840 * time.Second}, *held)
	assert.NotNil(t, growth(false, 0, 1, 5), "nobody reads it")

	assert.Nil(t, growth(true, 0, 100, 200, 100, 200, 100, 200, 300), "a busy source's ordinary rise and fall")
	assert.Nil(t, growth(false, 0, 200, 200, 200), "large, but still")
	assert.Nil(t, growth(false, 6, 1, 5), "no worker has looked lately")
}
