package resource

// Settable is offer.Settable.
func (s *Spec) Settable(a Ability) (names []string) {
	for _, f := range s.Fields {
		if a == Create && f.Creatable || a == Update && f.Updatable {
			names = append(names, f.Name)
		}
	}
	return names
}
