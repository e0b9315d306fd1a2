package runtime_test

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/agentkit/agentkit/internal/testdb"
	"github.com/agentkit/agentkit/policy"
	"github.com/agentkit/agentkit/resource"
	"github.com/agentkit/agentkit/runtime"
	. "github.com/agentkit/agentkit/runtime/internal/enginetest"
	"github.com/agentkit/agentkit/runtime/scalar"
)

// portable has all that every client accepts in an input schema.
type portable struct {
	Type, Description, Format string
	Properties                map[string]*portable
	Required, Enum            []string
	Items                     *portable
	Minimum, Maximum          *json.Number
	AdditionalProperties      *bool
}

func (p *portable) check(t *testing.T, at string) {
	if p.Type == "" || (p.Type == "array") != (p.Items != nil) || p.Format != "" && p.Format != "date-time" ||
		p.Enum != nil && p.Type != "string" || quote(p.AdditionalProperties) == "true" {
		t.Errorf("%s is %.200s", at, quote(p))
	}
	if p.Items != nil {
		p.Items.check(t, at+"[]")
	}
	for name, property := range p.Properties {
		property.check(t, at+"."+name)
	}
}

func TestDefinitionsArePortable(t *testing.T) {
	k := embedded(t)
	for _, tool := range k.tools {
		var input portable
		decoder := json.NewDecoder(strings.NewReader(string(tool.InputSchema)))
		decoder.DisallowUnknownFields()
		must(t, decoder.Decode(&input))
		input.check(t, tool.Name)
		if input.Type != "object" || !tool.ReadOnly || tool.OutputSchema == nil || !regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`).MatchString(tool.Name) {
			t.Errorf("%s is defined badly", tool.Name)
		}
		if whole := tool.Description + string(tool.InputSchema) + string(tool.OutputSchema); strings.Contains(whole, "marker") || strings.Contains(whole, "org_id") {
			t.Errorf("%s names an unexposed column", tool.Name)
		}
		if limit := input.Properties["limit"]; tool.Name == "list_items" && *limit.Maximum != "20" {
			t.Errorf("the ceiling shows as %s", limit.Maximum)
		}
	}
}

func TestAToolsResourceIsACopy(t *testing.T) {
	k := embedded(t)
	spec := k.tool("list_items").Resource
	spec.Field("salary").Restricted = false
	k.tool("list_people").Requires[0] = ""
	k.fails(Trusted, "list_items", `{"fields":"salary"}`, "restricted")
	k.fails(policy.Caller{Subject: "a", Scopes: []string{""}}, "list_people", `{}`, "forbidden")
}

func TestABuiltToolKeepsNoListOfItsDeclaration(t *testing.T) {
	names := []string{"name"}
	tools, err := buildDrifted(testdb.SQLite.Open(t), "Name", func(s *resource.Spec) {
		s.Unmasked, s.HookKeeps, s.HookDiscards = names, names, names
	})
	must(t, err)
	names[0] = "changed"
	s := tools[0].Resource
	if kept := slices.Concat(s.Unmasked, s.HookKeeps, s.HookDiscards); slices.Contains(kept, "changed") {
		t.Errorf("the tool has %q", kept)
	}
}

// drifted is a model that has changed since its tools were generated.
type drifted struct {
	ID      uint
	Name    string
	Ignored string `gorm:"-"`
	Unread  string `gorm:"->:false"`
	Boxed   string `gorm:"serializer:json"`
}

func buildDrifted(db *gorm.DB, path string, change func(*resource.Spec), options ...runtime.Option) ([]runtime.Tool, error) {
	r := runtime.Resource[drifted]{
		Spec: resource.Spec{Name: "thing", Plural: "things", Abilities: []resource.Ability{resource.List}, MaxResults: 5},
		Fields: []runtime.Field[drifted]{
			runtime.Expose(resource.Field{Name: "name", Path: path, Kind: resource.String}, func(d *drifted) scalar.Value { return scalar.String(d.Name) }),
		},
	}
	change(&r.Spec)
	allow := func(struct{}, context.Context, policy.Caller) (policy.Grant[drifted], error) {
		return policy.AllowAll[drifted](), nil
	}
	return runtime.Build(db, struct{}{}, []runtime.Binding[struct{}]{runtime.Bind(r, allow)}, options...)
}

func TestStartUpFailsWhereGORMDisagrees(t *testing.T) {
	db, same := testdb.SQLite.Open(t), func(*resource.Spec) {}
	wantError := func(says string) func([]runtime.Tool, error) {
		return func(_ []runtime.Tool, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v; want %q", err, says)
			}
		}
	}
	wantError("drifted.Gone is exposed, but GORM maps it to no column; run go generate")(buildDrifted(db, "Gone", same))
	wantError("no column")(buildDrifted(db, "Ignored", same))
	wantError("never reads it")(buildDrifted(db, "Unread", same))
	wantError("serializer")(buildDrifted(db, "Boxed", same))
	wantError("neither its primary key nor unique")(buildDrifted(db, "Name", func(s *resource.Spec) { s.Key = []string{"name"} }))
	wantError("sees no relation")(buildDrifted(db, "Name", func(s *resource.Spec) {
		s.Includes = []resource.Include{{Name: "other", Path: "Boxed", Target: "thing"}}
	}))
	wantError("maxResults")(buildDrifted(db, "Name", func(s *resource.Spec) { s.MaxResults = 0 }))
	wantError("at least 32")(buildDrifted(db, "Name", same, runtime.WithCursorKeys([]byte("short"))))
	wantError("negative")(buildDrifted(db, "Name", same, runtime.WithLimits(runtime.Limits{ScanBudget: -1})))
}

func TestNamesComeFromTheHandlesNamingStrategy(t *testing.T) {
	for _, e := range testdb.Engines {
		t.Run(string(e), func(t *testing.T) {
			db := e.Connect(t, e.DSN(t), &gorm.Config{NamingStrategy: schema.NamingStrategy{TablePrefix: "app_", SingularTable: true, NoLowerCase: true}})
			must(t, db.AutoMigrate(&drifted{}))
			must(t, db.Create(slices.Repeat([]drifted{{Name: "x"}}, 2)).Error)
			tools, err := buildDrifted(db, "Name", func(*resource.Spec) {})
			must(t, err)
			got, err := tools[0].Call(t.Context(), Trusted, nil)
			if must(t, err); string(got) != `{"rows":[{"name":"x"},{"name":"x"}],"denied":0,"truncated":false}` {
				t.Errorf("got %s", got)
			}
		})
	}
}
