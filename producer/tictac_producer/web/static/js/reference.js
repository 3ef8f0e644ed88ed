// The API's reference, which Swagger UI draws from the server's OpenAPI document.

SwaggerUIBundle({
  url: "openapi.json",
  domNode: document.querySelector("main"),
  deepLinking: true,
  defaultModelRendering: "model",
  defaultModelExpandDepth: 4,
  validatorUrl: null, // it would ask another host
});
