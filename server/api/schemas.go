package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"tailrace/internal/spec"
)

// describeDocuments corrects the schemas of the types that choose their own JSON form.
func describeDocuments(openAPI *huma.OpenAPI) {
	openAPI.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[spec.Rule](), reflect.TypeFor[ruleSchema]())
	openAPI.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[spec.Keyless](), reflect.TypeFor[keylessSchema]())
}

type ruleSchema struct{}

func (ruleSchema) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{OneOf: []*huma.Schema{text, {
		Type:       huma.TypeObject,
		Required:   []string{"rule"},
		Properties: map[string]*huma.Schema{"rule": text, "future": {Type: huma.TypeBoolean}, "read_as": text},
	}}}
}

type keylessSchema struct{}

func (keylessSchema) Schema(huma.Registry) *huma.Schema {
	choice := &huma.Schema{Type: huma.TypeString, Enum: []any{spec.InsertOnly, spec.FullIdentity, spec.Skip}}
	return &huma.Schema{OneOf: []*huma.Schema{choice, {Type: huma.TypeObject, AdditionalProperties: choice}}}
}
