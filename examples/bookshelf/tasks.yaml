# No task names a workspace: oma finds apps/api for backend and apps/web for frontend.
tasks:
  - id: plan
    agent: pm
    task: Plan a search by title or author, for the API and the page.
    access: read-only

  # These two start together once the plan is done, and each is given it.
  - id: api
    agent: backend
    task: Build the API side of the search.
    needs: [plan]

  - id: web
    agent: frontend
    task: Build the search box.
    needs: [plan]

  - id: tests
    agent: qa
    task: Cover the search with tests, and run them.
    needs: [api, web]
