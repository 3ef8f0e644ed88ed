// The API's reference, which Swagger UI draws from the server's OpenAPI document.

import { downloadLink, sessionHeaders } from "./api.js";

SwaggerUIBundle({
  url: downloadLink("openapi.json"),
  domNode: document.querySelector("#reference"),
  defaultModelRendering: "model",
  defaultModelExpandDepth: 4,
  syntaxHighlight: false, // its colours are too faint
  validatorUrl: null, // it would ask another host
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...sessionHeaders() } }),
  showMutatedRequest: false, // the session's key is not for a curl command that may be passed on
  responseInterceptor(response) {
    const needsSignIn = response.status === 401 && response.url.includes("openapi.json");
    if (needsSignIn) location.replace("./#/api");
    return response;
  },
});
