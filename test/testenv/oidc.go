package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The one client that an OIDC mock knows.
const (
	OIDCClientID     = "tailrace"
	OIDCClientSecret = "the-client-secret"
)

// OIDC is a mock provider on loopback. It asks nothing of the user, but insists on PKCE and the client's secret.
type OIDC struct {
	*httptest.Server
	key *ecdsa.PrivateKey

	mu     sync.Mutex
	claims map[string]any
	grants map[string]url.Values
}

// NewOIDC starts a provider that lasts as long as the test.
func NewOIDC(t *testing.T) *OIDC {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	p := &OIDC{key: key, grants: map[string]url.Values{}}
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256},
	}
	mux := http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("GET /auth", p.authorize)
	mux.HandleFunc("POST /token", p.exchange)
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	return p
}

// SignsIn makes later ID tokens be about the address, with any of their claims replaced.
func (p *OIDC) SignsIn(email string, replaced map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claims = map[string]any{"sub": "id of " + email, "email": email, "email_verified": true}
	maps.Copy(p.claims, replaced)
}

func (p *OIDC) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	code, query := rand.Text(), r.URL.Query()
	p.grants[code] = query
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": {query.Get("state")}}.Encode(), http.StatusFound)
}

func (p *OIDC) exchange(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	grant := p.grants[r.FormValue("code")]
	delete(p.grants, r.FormValue("code"))
	if _, secret, _ := r.BasicAuth(); secret != OIDCClientSecret || grant.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims := map[string]any{"iss": p.URL, "aud": OIDCClientID, "exp": time.Now().Add(time.Hour).Unix(), "nonce": grant.Get("nonce")}
	maps.Copy(claims, p.claims)
	payload, _ := json.Marshal(claims) // plain values always encode
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{
		"access_token": "unused", "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.ES256, string(payload)),
	})
}
