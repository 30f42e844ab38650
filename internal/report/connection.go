package report

// Findings is what came of checking one connection. A mistake in the document is a check named after its field.
type Findings struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}
