package store

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
)

const (
	minKeyMaterial = 16
	sealVersion    = 1
	aesKeySize     = 32
	keyIDSize      = 8
)

// sealer encrypts secrets as: version, key id, nonce, AES-256-GCM ciphertext.
type sealer struct {
	header []byte
	aead   cipher.AEAD
}

func newSealer(material []byte) (sealer, error) {
	if len(material) < minKeyMaterial {
		return sealer{}, fmt.Errorf("the secret key has %d bytes and needs at least %d: make one with `openssl rand -hex 32`",
			len(material), minKeyMaterial)
	}
	derived, err := hkdf.Key(sha256.New, material, nil, "tailrace sealed secrets", aesKeySize+keyIDSize)
	if err != nil {
		return sealer{}, err
	}
	block, err := aes.NewCipher(derived[:aesKeySize])
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{header: append([]byte{sealVersion}, derived[aesKeySize:]...), aead: aead}, err
}

// seal binds the secret to its owner, so that a copy in another row cannot be opened.
func (s sealer) seal(secret []byte, orgID, ownerID string) []byte {
	return s.aead.Seal(slices.Clone(s.header), nil, secret, s.binding(orgID, ownerID))
}

func (s sealer) open(sealed []byte, orgID, ownerID string) ([]byte, error) {
	if len(sealed) < len(s.header) || sealed[0] != sealVersion {
		return nil, errors.New("its secrets were sealed in a format that this version of Tailrace does not know")
	}
	ciphertext, sameKey := bytes.CutPrefix(sealed, s.header)
	if !sameKey {
		return nil, ErrWrongKey
	}
	secret, err := s.aead.Open(nil, nil, ciphertext, s.binding(orgID, ownerID))
	if err != nil {
		return nil, errors.New("its sealed secrets are damaged, or were copied from another connection")
	}
	return secret, nil
}

func (s sealer) binding(orgID, ownerID string) []byte {
	return slices.Concat(s.header, []byte(orgID+"/"+ownerID))
}

// hashOf is what the store keeps of a token, session or link.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
