package control

import (
	"context"
	"crypto/rand"
	"sync"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/sync/semaphore"
)

// MinPasswordLength counts characters.
const MinPasswordLength = 8

const (
	maxPasswordBytes = 1024
	// concurrentHashes bounds the memory that a flood of sign-ins can take.
	concurrentHashes = 2
)

var argonParams = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

type passwords struct {
	slots *semaphore.Weighted
	decoy func() (string, error)
}

func newPasswords() passwords {
	return passwords{
		slots: semaphore.NewWeighted(concurrentHashes),
		decoy: sync.OnceValues(func() (string, error) { return argon2id.CreateHash(rand.Text(), argonParams) }),
	}
}

func (p passwords) hash(ctx context.Context, password string) (string, error) {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		return "", invalid("the password needs at least %d characters", MinPasswordLength)
	}
	if len(password) > maxPasswordBytes {
		return "", invalid("the password may have at most %d bytes", maxPasswordBytes)
	}
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer p.slots.Release(1)
	return argon2id.CreateHash(password, argonParams)
}

// matches takes as long for an empty hash as for a real one, so that timing does not show who has an account.
func (p passwords) matches(ctx context.Context, password, hash string) (matched bool, err error) {
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer p.slots.Release(1)
	if hash == "" {
		if hash, err = p.decoy(); err != nil {
			return false, err
		}
	}
	return argon2id.ComparePasswordAndHash(password, hash)
}
