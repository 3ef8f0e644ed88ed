// The API's reference, which Swagger UI draws from the server's OpenAPI document.

SwaggerUIBundle({
  url: "openapi.json",
  domNode: document.querySelector("#reference"),
  defaultModelRendering: "model",
  defaultModelExpandDepth: 4,
  syntaxHighlight: false, // its colours are too faint
  validatorUrl: null, // it would ask another host
  responseInterceptor(response) {
    const needsSignIn = response.status === 401 && response.url.endsWith("openapi.json");
    if (needsSignIn) location.replace("./#/api");
    return response;
  },
});
