// Package tools is what agents can reach of the helpdesk: the list in
// agentkit.yaml, the code generated from it, and a policy for each resource.
package tools

import "github.com/agentkit/agentkit/examples/helpdesk/models"

//go:generate go tool agentkit generate

// ArticleV2 is a view: a second declaration of the same table, which takes nothing
// from the first.
//
//agentkit:resource name=article version=2 fields=id,title,body,section,published,author_id,views,updated_at
//agentkit:resource searchable=title,body search=fulltext filterable=section,published,author_id,views,updated_at
//agentkit:resource sortable=title,views,updated_at include=Author abilities=get,list,search,aggregate,sql maxResults=10
//agentkit:description Knowledge-base articles that answer customers' common questions.
//agentkit:field Section values=accounts,billing,technical
//agentkit:field Published description="False for a draft."
type ArticleV2 = models.Article
