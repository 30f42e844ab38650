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

const oidcAccessToken = "the-access-token"

// OIDC is a mock provider on loopback. It asks nothing of the user, but insists on PKCE and the client's secret.
type OIDC struct {
	*httptest.Server
	key *ecdsa.PrivateKey

	mu               sync.Mutex
	claims, userInfo map[string]any
	grants           map[string]url.Values
}

// NewOIDC starts a provider that lasts as long as the test.
func NewOIDC(t *testing.T) *OIDC {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	p := &OIDC{key: key, grants: map[string]url.Values{}}
	keys := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.ES256}},
	}
	mux := http.NewServeMux()
	mux.Handle("GET /keys", keys)
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /userinfo", p.identify)
	mux.HandleFunc("GET /auth", p.authorize)
	mux.HandleFunc("POST /token", p.exchange)
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

// SignsIn makes later ID tokens be about the address, with any of their claims replaced, or left out if nil.
func (p *OIDC) SignsIn(email string, replaced map[string]any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claims = map[string]any{"sub": "id of " + email, "email": email, "email_verified": true}
	maps.Copy(p.claims, replaced)
	maps.DeleteFunc(p.claims, func(_ string, value any) bool { return value == nil })
	p.userInfo = p.claims
}

// SignsInThroughUserInfo is SignsIn for a provider whose ID tokens hold only the subject.
func (p *OIDC) SignsInThroughUserInfo(email string, replaced map[string]any) {
	p.SignsIn(email, replaced)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.claims = map[string]any{"sub": "id of " + email}
}

func (p *OIDC) describe(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, map[string]any{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/auth", "token_endpoint": p.URL + "/token", "jwks_uri": p.URL + "/keys",
		"userinfo_endpoint": p.URL + "/userinfo", "id_token_signing_alg_values_supported": []string{oidc.ES256},
	})
}

func (p *OIDC) identify(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+oidcAccessToken {
		http.Error(w, "invalid_token", http.StatusUnauthorized)
		return
	}
	writeJSON(w, p.userInfo)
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
	writeJSON(w, map[string]string{
		"access_token": oidcAccessToken, "token_type": "Bearer", "id_token": oidctest.SignIDToken(p.key, "key", oidc.ES256, string(payload)),
	})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the client has gone
}
