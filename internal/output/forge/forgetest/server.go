// Package forgetest serves one pull request as the REST APIs of GitHub and GitLab describe it.
package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Token is the only one that a Server takes.
const Token = "token-of-the-job"

// Comment is one comment of the pull request.
type Comment struct {
	ID           int
	Author, Body string
}

// Fault is an answer that takes the place of the next one to a request with this method.
type Fault struct {
	Method  string
	Status  int
	Header  map[string]string
	Message string
	// Body, if it is set, is the whole answer.
	Body string
	// Done says that the request takes effect all the same.
	Done bool
}

// Server has the pull request 7 of acme/shop. Set its fields between requests.
type Server struct {
	// URL is the pull request's page, and API the root of its API.
	URL, API string
	// Author is whose token it is. With "[bot]" it is an app's, which may not ask for /user.
	Author              string
	ReadOnly, NoGraphQL bool
	Comments            []Comment
	Faults              []Fault
	// Writes holds the method of each request that has changed a comment.
	Writes []string

	mutex  sync.Mutex
	gitlab bool
	lastID int
}

// GitHub starts an Enterprise Server, with the token of a job.
func GitHub(t *testing.T) *Server {
	s, routes := &Server{Author: "github-actions[bot]"}, http.NewServeMux()
	routes.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		if s.NoGraphQL {
			http.NotFound(w, r)
			return
		}
		answer(w, http.StatusOK, object{"data": object{"viewer": object{"login": s.Author}}})
	})
	routes.HandleFunc("GET /api/v3/repos/acme/shop/pulls", func(w http.ResponseWriter, r *http.Request) {
		open := []object{}
		if r.FormValue("head") == "stranger:patch" {
			open = append(open, object{"number": 7})
		}
		answer(w, http.StatusOK, open)
	})
	issues := "/api/v3/repos/acme/shop/issues"
	return s.start(t, routes, "/acme/shop/pull/7", "/api/v3", issues+"/7/comments", issues+"/comments/{id}", http.MethodPatch)
}

// GitLab starts a GitLab, on which the project's number is 42.
func GitLab(t *testing.T) *Server {
	s, notes := &Server{Author: "project_42_bot", gitlab: true}, "/api/v4/projects/{project}/merge_requests/7/notes"
	return s.start(t, http.NewServeMux(), "/acme/shop/-/merge_requests/7", "/api/v4", notes, notes+"/{id}", http.MethodPut)
}

// Add puts a comment at the end.
func (s *Server) Add(author, body string) {
	s.lastID++
	s.Comments = append(s.Comments, Comment{ID: s.lastID, Author: author, Body: body})
}

// By returns the text of each comment by an author.
func (s *Server) By(author string) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var bodies []string
	for _, c := range s.Comments {
		if c.Author == author {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

type object = map[string]any

func answer(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) start(t *testing.T, routes *http.ServeMux, page, api, all, one, update string) *Server {
	routes.HandleFunc("GET "+api+"/user", s.user)
	routes.HandleFunc("GET "+all, s.list)
	for _, pattern := range []string{"POST " + all, update + " " + one, "DELETE " + one} {
		routes.HandleFunc(pattern, s.write)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(routes, w, r) }))
	t.Cleanup(server.Close)
	s.URL, s.API = server.URL+page, server.URL+api
	return s
}

func (s *Server) serve(routes http.Handler, w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if s.gitlab {
		given = r.Header.Get("Private-Token")
	}
	if given != Token {
		answer(w, http.StatusUnauthorized, object{"message": "Bad credentials: " + given})
		return
	}
	i := slices.IndexFunc(s.Faults, func(f Fault) bool { return f.Method == r.Method && r.URL.Path != "/api/graphql" })
	if i < 0 {
		routes.ServeHTTP(w, r)
		return
	}
	fault := s.Faults[i]
	s.Faults = slices.Delete(s.Faults, i, i+1)
	if fault.Done {
		routes.ServeHTTP(httptest.NewRecorder(), r)
	}
	for name, value := range fault.Header {
		w.Header().Set(name, value)
	}
	if fault.Body != "" {
		w.WriteHeader(fault.Status)
		_, _ = w.Write([]byte(fault.Body)) // The client tells of a failure.
		return
	}
	answer(w, fault.Status, object{"message": fault.Message})
}

func (s *Server) user(w http.ResponseWriter, _ *http.Request) {
	if strings.HasSuffix(s.Author, "[bot]") {
		answer(w, http.StatusForbidden, object{"message": "Resource not accessible by integration"})
		return
	}
	answer(w, http.StatusOK, s.account(s.Author))
}

func (s *Server) account(name string) object {
	if s.gitlab {
		return object{"username": name}
	}
	return object{"login": name}
}

func (s *Server) encode(c Comment) object {
	if s.gitlab {
		return object{"id": c.ID, "body": strings.TrimSpace(c.Body), "author": s.account(c.Author)}
	}
	return object{"id": c.ID, "body": c.Body, "user": s.account(c.Author)}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	if !slices.Contains([]string{"", "42", "acme/shop"}, r.PathValue("project")) {
		http.NotFound(w, r)
		return
	}
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, page = min(cmp.Or(size, 20), 100), max(page, 1)
	comments := slices.Clone(s.Comments)
	if s.gitlab {
		slices.Reverse(comments)
	}
	if page*size < len(comments) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d&per_page=%d>; rel="next"`, r.Host, r.URL.EscapedPath(), page+1, size))
	}
	listed := []object{}
	for _, c := range comments[min((page-1)*size, len(comments)):min(page*size, len(comments))] {
		listed = append(listed, s.encode(c))
	}
	answer(w, http.StatusOK, listed)
}

// write lets the token change anyone's comment, as a token with the right to write can.
func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	_ = json.NewDecoder(r.Body).Decode(&sent)
	i := slices.IndexFunc(s.Comments, func(c Comment) bool { return strconv.Itoa(c.ID) == r.PathValue("id") })
	switch {
	case s.ReadOnly:
		answer(w, http.StatusForbidden, object{"message": "Resource not accessible by integration"})
		return
	case len(sent.Body) > 65536 && !s.gitlab:
		answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed"})
		return
	case r.Method == http.MethodPost:
		s.Add(s.Author, sent.Body)
		answer(w, http.StatusCreated, s.encode(s.Comments[len(s.Comments)-1]))
	case i < 0:
		answer(w, http.StatusNotFound, object{"message": "Not Found"})
		return
	case r.Method == http.MethodDelete:
		s.Comments = slices.Delete(s.Comments, i, i+1)
		w.WriteHeader(http.StatusNoContent)
	default:
		s.Comments[i].Body = sent.Body
		answer(w, http.StatusOK, s.encode(s.Comments[i]))
	}
	s.Writes = append(s.Writes, r.Method)
}
