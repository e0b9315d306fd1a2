package scaffold

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/gen/internal/declare"
	"github.com/agentkit/agentkit/gen/internal/load"
	"github.com/agentkit/agentkit/gen/internal/model"
	"github.com/agentkit/agentkit/gen/internal/source"
	"github.com/agentkit/agentkit/resource"
)

// A Proposal is the views that one command adds to a tools package.
type Proposal struct {
	// Views has the new ones, and all has those that were listed before them too.
	Views, all []*View
	// Remarks has a sentence for each policy that Files did not write.
	Remarks []string

	program *load.Program
	home    load.Home
	// rules is the type that has the policies, or nil.
	rules *types.TypeName
}

// A View is a model under the name by which the config lists it.
type View struct {
	Name string
	Type *types.TypeName
	// Declared says that the model has a declaration of its own, and so needs no alias.
	Declared bool
	// Writes has the writes of that declaration.
	Writes []declare.Write

	model *model.Model
	// masked has the fields that an AfterFind hook may change.
	masked []*model.Field
	// links has the model's fields that name records of other views.
	links []link
}

// Propose starts a proposal for a package that has the resources.
func Propose(program *load.Program, resources []*declare.Resource) *Proposal {
	p := &Proposal{program: program, home: program.Home()}
	for _, r := range resources {
		p.all = append(p.all, p.newView(r.Type.Name(), r.Type, r.Model))
	}
	if pkg := program.Package("."); pkg != nil {
		p.rules, _ = pkg.Types.Scope().Lookup(RulesType).(*types.TypeName)
	}
	return p
}

func (p *Proposal) hasPolicy(name string) bool {
	return types.NewMethodSet(types.NewPointer(p.rules.Type())).Lookup(nil, name) != nil
}

func (p *Proposal) newView(name string, t *types.TypeName, m *model.Model) *View {
	return &View{Name: name, Type: t, model: m, masked: m.ChangedAfterFind(p.program.Source)}
}

// Add adds a view of the model, and returns nil if the package has one already.
func (p *Proposal) Add(t *types.TypeName, m *model.Model) *View {
	if p.viewOf(m.Type) != nil {
		return nil
	}
	v := p.newView(t.Name(), t, m)
	v.Declared = p.program.Declarations(t).IsResource(t.Name()) && p.viewNamed(t.Name()) == nil
	if !v.Declared {
		_, taken := p.home.Taken[v.Name]
		if taken || p.viewNamed(v.Name) != nil || slices.Contains(source.Generated, v.Name) {
			v.Name = source.New(p.home).Claim(v.Name + "View")
		}
		p.home.Taken[v.Name] = p.program.Position(t)
	}
	p.Views, p.all = append(p.Views, v), append(p.all, v)
	return v
}

func (p *Proposal) viewOf(t types.Type) *View {
	return p.find(func(v *View) bool { return types.Identical(v.model.Type, t) })
}

func (p *Proposal) viewNamed(name string) *View {
	return p.find(func(v *View) bool { return v.Name == name })
}

func (p *Proposal) find(match func(*View) bool) *View {
	if i := slices.IndexFunc(p.all, match); i >= 0 {
		return p.all[i]
	}
	return nil
}

// A page is what the file of one view says.
type page struct {
	Package, Name string
	Model         types.Type
	// Directives is empty if the model is declared itself. FreeText has those to comment out.
	Directives, FreeText, Notes []string
	// Rules is the policy's receiver, or empty if no policy is to be written. Parent is a
	// relation and Owner a column by which it might decide.
	Rules, Parent, Owner string
	// Permits has the policy methods of writes that Rules lacks.
	Permits []string
	// OwnerIsID says that the column holds no text, and so cannot be compared with a subject.
	OwnerIsID bool

	// names has the wire names that are in use.
	names []string
}

func (pg *page) note(format string, args ...any) {
	pg.Notes = append(pg.Notes, fmt.Sprintf(format, args...))
}

// Files returns the file of each view, by name. Call it once every model is added.
func (p *Proposal) Files() (map[string][]byte, error) {
	for _, v := range p.all {
		v.links = p.guessLinks(v)
	}
	files := map[string][]byte{}
	for _, v := range p.Views {
		pg, err := p.page(v)
		if err != nil {
			return nil, err
		}
		if pg.Directives == nil && pg.Rules == "" {
			continue
		}
		// Without the suffix, a name could end in _test or _linux.
		name := strings.TrimSuffix(model.Snake(v.Name), "_view") + "_view.go"
		if files[name] != nil {
			return nil, fmt.Errorf("two models would have the file %s\n\tadd one, rename its file, and add the other", name)
		}
		if files[name], err = render(p.home, "view.go", pg); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (p *Proposal) page(v *View) (*page, error) {
	pg := &page{Package: p.home.Name, Name: v.Name, Model: v.Type.Type()}
	if i := slices.IndexFunc(v.model.Fields, isOwner); i >= 0 {
		pg.Owner, pg.OwnerIsID = v.model.Fields[i].Column, v.model.Fields[i].Scalar.Kind != resource.String
	}
	switch {
	case p.rules == nil:
		p.Remarks = append(p.Remarks, "Write the policy method "+v.Name+": this package has no type "+RulesType+".")
	case p.hasPolicy(v.Name):
		p.Remarks = append(p.Remarks, "The policy method "+v.Name+" exists already. Check whom it lets in.")
	default:
		pg.Rules = RulesType
		for _, w := range v.Writes {
			if !p.hasPolicy(w.Policy) {
				pg.Permits = append(pg.Permits, w.Policy)
			}
		}
	}
	if v.Declared {
		return pg, nil
	}
	fields, abilities := p.fields(v, pg)
	if fields == nil {
		return nil, fmt.Errorf("no field of %s looks safe to expose\n\t\"agentkit explain %[1]s\" says why; declare it by hand",
			v.Type.Name())
	}
	resource := "resource abilities=" + strings.Join(abilities, ",")
	if v.Name != v.Type.Name() && p.viewNamed(v.Type.Name()) == nil {
		resource += " name=" + model.Snake(v.Type.Name())
	}
	pg.Directives = []string{resource}
	if description := p.program.Declarations(v.Type).Summaries[v.Type.Name()]; description != "" {
		pg.Directives = append(pg.Directives, "description "+description)
	}
	pg.Directives = slices.Concat(pg.Directives, fields, p.relations(v, pg))
	return pg, nil
}
