package change

// Kind is what a type means, whichever system it comes from.
type Kind string

// Other is any type that travels only as its text.
const (
	Boolean    Kind = "boolean"
	Integer    Kind = "integer"
	Decimal    Kind = "decimal"
	Float      Kind = "float"
	Money      Kind = "money"
	String     Kind = "string"
	Bytes      Kind = "bytes"
	Date       Kind = "date"
	Time       Kind = "time"
	Timestamp  Kind = "timestamp"
	Interval   Kind = "interval"
	JSON       Kind = "json"
	UUID       Kind = "uuid"
	Enum       Kind = "enum"
	Domain     Kind = "domain"
	Array      Kind = "array"
	Composite  Kind = "composite"
	Range      Kind = "range"
	Multirange Kind = "multirange"
	Other      Kind = "other"
)

// Type is a column's type.
type Type struct {
	Kind Kind `json:"kind"`
	// Native is the source's full spelling, such as numeric(12,2).
	Native string `json:"native"`
	// Schema is empty for a built-in type. Name has no modifier.
	Schema string `json:"schema,omitempty"`
	Name   string `json:"name"`
	// Modifier is a length, a precision or the like, with its brackets.
	Modifier string `json:"modifier,omitempty"`
	// Extension names what provides the type, if anything does.
	Extension string `json:"extension,omitempty"`
	// Elem is an array's element, a domain's base, a range's bound or a multirange's range.
	Elem   *Type    `json:"elem,omitempty"`
	Labels []string `json:"labels,omitempty"`
	Fields []Column `json:"fields,omitempty"`
	// Scale is the number of digits that the database gives to a fraction of money.
	Scale int `json:"scale,omitempty"`
}

// Walk visits the types that t is built from, and then t.
func (t *Type) Walk(visit func(*Type)) {
	if t.Elem != nil {
		t.Elem.Walk(visit)
	}
	for _, field := range t.Fields {
		field.Type.Walk(visit)
	}
	visit(t)
}

// Base looks through domains.
func (t *Type) Base() *Type {
	for t.Kind == Domain {
		t = t.Elem
	}
	return t
}
